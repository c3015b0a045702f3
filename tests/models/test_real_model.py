import os
import shutil

import pytest
from real_server import convert, serving


@pytest.mark.real_model
def test_a_round_against_llama_server(start, tmp_path, monkeypatch):
    """The model is far too small to judge well. This shows that the protocol and the checks hold with a real one."""
    program = os.environ.get("LLAMA_SERVER") or shutil.which("llama-server")
    if program is None:
        pytest.skip("no llama-server on PATH; install llama.cpp, or name it in LLAMA_SERVER")
    monkeypatch.setenv("AUTORESEARCH_MODEL_TIMEOUT", "1800")
    convert("HuggingFaceTB/SmolLM2-135M-Instruct", tmp_path / "model.gguf")
    with serving(program, tmp_path / "model.gguf", tmp_path / "server.log") as url:
        run = start(model=url, personas=3)
        assert run.status == "NEEDS_ANSWERS", run.reason
        run.finish({run.questions[0].id: "Payloads are signed with a key of 32 bytes"})
    assert run.status.finished, run.reason
    assert run.figures["tokens"] > 2000
    assert "about" not in repr(run).partition("Model use: ")[2][:6]
    assert "32" in (run.path / "probe-spec.md").read_text()
    assert run.reproduce().identical
