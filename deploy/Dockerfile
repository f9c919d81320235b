FROM python:3.12-slim
# Light by default. EXTRAS=[train] adds what training needs, which is several GB.
ARG EXTRAS=
COPY . /src
RUN pip install --no-cache-dir "/src$EXTRAS" && rm -rf /src \
    && useradd --uid 10001 --create-home wakeline \
    && install -d -o wakeline /data /data/model
USER 10001
WORKDIR /data
# Compiled into the image, so that a container starts at once. Generic code runs on any host's processor.
ENV NUMBA_CACHE_DIR=/home/wakeline/compiled NUMBA_CPU_NAME=generic
RUN python -m wakeline.warm
ENTRYPOINT ["wakeline"]
