import threading


def test_a_hosted_model_proposes_for_several_jobs_at_once(server, loop, monkeypatch):
    monkeypatch.setattr("autoresearch_nb.models.client.calls_at_once", lambda model: 8)
    asked, values = threading.Barrier(3, timeout=60), iter("864")

    def change(prompt):
        asked.wait()
        return {"edits": [{"path": "value.txt", "old": "10", "new": next(values)}], "description": "less"}

    server.scripts["edits"] = change
    run = loop(model=server.url, jobs=3, iterations=None, budget="500")
    assert (run.status, run.figures["best"], run.figures["tokens"]) == ("BOUNDED", 4, 3000)
    assert len(set(server.prompts("edits"))) == 3
    assert run.reproduce().identical
