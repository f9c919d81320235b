from tests.stream.scenes import A, bystander
from tests.traffic import score

LEGS = [(110, 8, 90)]


def said(kind, *ships, model=None):
    alerts = (alert["data"] for alert in score(*ships, bystander(3), model=model).alerts)
    return [data for data in alerts if data["about"] == kind and data["evidence"] and data["mmsi"] == A]
