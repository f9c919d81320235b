from tests import traffic
from wakeline.learning.evaluation import experiments
from wakeline.stream.policy import Policy


def test_scoring_only_the_spoiled_vessels_changes_no_figure(model, monkeypatch):
    messages = traffic.normal_traffic(5, traffic.START + 5 * 86400, seed=4)
    figures = experiments.Evaluation(messages, model, Policy(), None, 0).run()
    monkeypatch.setattr(experiments, "_of_vessels", lambda _, reports: reports)
    monkeypatch.setattr(experiments, "_AT_ONCE", 1)
    assert experiments.Evaluation(messages, model, Policy(), None, 0).run() == figures
