"""Every format of file. The first that recognises a file reads it."""

from wakeline.producers.formats import json_messages
from wakeline.producers.formats.archives import csv_files, parquet_files
from wakeline.producers.formats.nmea import logs, tabled

FORMATS = (
    parquet_files.FORMAT,
    tabled.FORMAT,
    logs.FORMAT,
    json_messages.FORMAT,
    csv_files.FORMAT,
)
