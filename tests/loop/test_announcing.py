import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import autoresearch_nb as ar
from autoresearch_nb.workflows.loop import announcing


@pytest.fixture
def server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.got.append(json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}"))
            server.is_open.wait()
            self.send_response(server.code)
            self.end_headers()

        do_GET = do_POST

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.got, server.code, server.is_open = [], 200, threading.Event()
    server.at = f"127.0.0.1:{server.server_port}"
    server.is_open.set()
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.is_open.set()
    server.shutdown()


def interrupt(attempt):
    raise KeyboardInterrupt


def test_each_keep_and_the_end_are_told_once_and_the_url_is_in_no_file(project, server):
    with pytest.raises(KeyboardInterrupt):
        project.loop(9, interrupt, 11, 8, notify=f"json://{server.at}/hunter2", out=project.path / "run")
    run = ar.load(project.path / "run").resume()
    assert run.resume().reproduce().identical
    titles = ["Kept attempt 1: Lower it", "Kept attempt 3: Lower it", "The loop has ended (COMPLETE): Lower it"]
    assert [message["title"] for message in server.got] == titles
    assert server.got[1]["message"].startswith("value went from 9 to 8")
    assert not [path for path in project.path.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()]


@pytest.mark.slow
def test_every_attempt_is_in_mlflow_once(project, server, monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    verify = "grep -qv x value.txt && echo METRIC value=$(cat value.txt) && echo METRIC size=3"
    with pytest.raises(KeyboardInterrupt):
        project.loop(9, interrupt, "x", 11, verify=verify, track="mlflow", out=project.path / "run")
    (project.path / "run/sent/mlflow").unlink()  # as if it had been killed before it could mark them
    run = ar.load(project.path / "run").resume()
    import mlflow

    client = mlflow.MlflowClient(f"sqlite:///{run.path}/mlflow.db")
    found = client.search_runs([client.get_experiment_by_name(project.path.name).experiment_id])
    *attempts, whole = sorted(found, key=lambda each: each.data.tags["autoresearch.iteration"])
    assert [(each.data.tags["status"], each.data.metrics.get("value")) for each in attempts] == [
        *(("baseline", 10), ("keep", 9), ("crash", None), ("discard", 11))
    ]
    assert (attempts[1].data.metrics["size"], whole.info.status) == (3, "FINISHED")
    assert [point.value for point in client.get_metric_history(whole.info.run_id, "best")] == [10, 9, 9, 9]
    assert [file.path for file in client.list_artifacts(attempts[1].info.run_id)] == ["change.patch"]


@pytest.mark.parametrize("trouble", ["refuses", "hangs"])
def test_a_service_in_trouble_never_stops_the_loop(project, server, monkeypatch, trouble):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://{server.at}")
    monkeypatch.setenv("HOOK", f"json://{server.at}")
    server.code = 403
    if trouble == "hangs":
        monkeypatch.setattr(announcing, "PATIENCE", 0.3)
        server.is_open.clear()
    run = project.loop(9, 8, track="mlflow", notify="$HOOK")
    assert (run.status, run.figures["best"]) == ("COMPLETE", 8)
    assert all(words in repr(run) for words in ("MLflow lacks some attempts", "A notification failed"))
    server.is_open.set()
    for sender in announcing._senders.values():  # while the variables still lead to this server
        if thread := sender.thread:
            thread.join()
