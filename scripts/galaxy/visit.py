"""What a user meets on the trial server, and planemo does not test. scripts/test_galaxy.sh runs this with pytest."""

import os
import signal
import sqlite3
import threading
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import pytest
import requests
from bioblend import ConnectionError as Refusal
from bioblend.galaxy import GalaxyInstance

DATA = Path(__file__).resolve().parents[2] / "test-data"
STATE, URL = Path(os.environ["CNSEG_GALAXY_STATE"]), os.environ["PLANEMO_GALAXY_URL"]
GALAXY = GalaxyInstance(URL, key=(STATE / "user_key").read_text())
#: Longer than the 5 seconds for which SQLite waits by default.
STALL = 8
Dataset = dict[str, Any]


def upload(history: str, name: str) -> Dataset:
    """Upload a file as the browser does, through the task queue."""
    element = {"src": "pasted", "paste_content": (DATA / name).read_text(), "name": Path(name).name, "ext": "auto"}
    payload = {"history_id": history, "targets": [{"destination": {"type": "hdas"}, "elements": [element]}]}
    return GALAXY.make_post_request(f"{GALAXY.url}/tools/fetch", payload)["outputs"][0]


def finished(dataset: Dataset) -> Dataset:
    return GALAXY.datasets.wait_for_dataset(dataset["id"], maxwait=600, interval=1, check=False)


def chosen(dataset: Dataset) -> dict[str, str]:
    return {"src": "hda", "id": dataset["id"]}


def run(history: str, tool: str, inputs: dict[str, Any]) -> dict[str, Dataset]:
    outputs = GALAXY.tools.run_tool(history, f"cnseg_{tool}", inputs)["outputs"]
    return {output["output_name"]: output for output in outputs}


def offered(history: str, tool: str, *path: str) -> list[str]:
    """Return the datasets that a field lists. The browser preselects the first."""
    fields = GALAXY.tools.build(f"cnseg_{tool}", history_id=history)["inputs"]
    for name in path:
        field = next(field for field in fields if field["name"] == name)
        fields = field["cases"][0]["inputs"] if "cases" in field else []
    return [option["id"] for option in field["options"]["hda"]]


def visible(history: str) -> list[str]:
    return sorted(item["name"] for item in GALAXY.histories.show_history(history, contents=True, visible=True))


@pytest.fixture
def history() -> str:
    return GALAXY.histories.create_history()["id"]


def test_the_home_page_and_the_tool_panel_say_where_to_start() -> None:
    page = requests.get(f"{URL}/static/welcome.html", timeout=60).text
    workflows = {workflow["name"] for workflow in GALAXY.workflows.get_workflows()}
    assert "tool_id=cnseg_run" in page
    assert {name for name in workflows if name not in page} == {"Copy number from log2 ratios (lasso)"}
    assert GALAXY.config.get_config()["toolbox_auto_sort"] is False  # or the browser orders them by name
    tools = [tool["id"] for section in GALAXY.tools.get_tool_panel() for tool in section.get("elems", ())]
    assert tools[:4] == ["cnseg_run", "cnseg_count_reads", "cnseg_count_alleles", "cnseg_normalize"]


def test_uploads_work_after_a_stall(history: str) -> None:
    queue = int((STATE / "redis.pid").read_text())
    with ExitStack() as stack:
        for path in STATE.rglob("*.sqlite"):
            database = stack.enter_context(closing(sqlite3.connect(path, isolation_level=None, timeout=60)))
            database.execute("BEGIN")
            database.execute("SELECT * FROM sqlite_master").fetchall()
        os.kill(queue, signal.SIGSTOP)
        (resume := threading.Timer(STALL, os.kill, (queue, signal.SIGCONT))).start()
        during = upload(history, "tumours/sheet.csv")
        resume.join()
    assert [finished(each)["state"] for each in (during, upload(history, "tumours/sheet.csv"))] == ["ok", "ok"]


def test_each_form_preselects_what_it_needs_and_refuses_other_results(history: str) -> None:
    ratios = finished(upload(history, "tumours/T1.cnr"))
    probes = run(history, "normalize", {"profiles|inputs": chosen(ratios), "genome": "hg19"})["output"]
    segments = run(history, "segment_mdl", {"inputs": chosen(probes)})["output"]
    called = run(history, "call_gains_losses", {"inputs": chosen(segments)})
    cohort = run(history, "recurrent_regions", {"inputs": chosen(segments)})
    assert [finished(each)["state"] for each in (called["output"], cohort["output"])] == ["ok", "ok"]
    for dataset, *field in [
        (probes, "segment_lasso", "inputs"),
        (probes, "bootstrap_fdr", "inputs"),
        (segments, "bootstrap_fdr", "segments"),
        (segments, "call_gains_losses", "inputs"),
        (called["output"], "annotate_genes", "beds", "inputs"),
        (called["sample_table"], "tumour_fraction", "sample_table"),
        (called["output"], "report", "inputs"),
        (called["output"], "export", "inputs"),
    ]:
        assert offered(history, *field)[0] == dataset["id"], field
    wrong = {"beds|mode": "regions", "beds|inputs": {"values": [chosen(cohort["excluded"])]}}
    form = GALAXY.tools.build("cnseg_annotate_genes", wrong, history_id=history)
    assert "not those that it set aside" in form["errors"]["beds|inputs"]
    with pytest.raises(Refusal):
        run(history, "annotate_genes", wrong)


def test_a_workflow_shows_four_results(history: str) -> None:
    ratios, genes = (finished(upload(history, f"tumours/{name}")) for name in ("T1.cnr", "gene-list.txt"))
    elements = [{"name": "T1", **chosen(ratios)}]
    description = {"name": "tumours", "collection_type": "list", "element_identifiers": elements}
    samples = GALAXY.histories.create_dataset_collection(history, description)
    before = visible(history)
    workflow = GALAXY.workflows.get_workflows(name="Copy number from log2 ratios (MDL)")[0]
    inputs = {"Samples": {"src": "hdca", "id": samples["id"]}, "Genes of interest": chosen(genes)}
    started = GALAXY.workflows.invoke_workflow(
        workflow["id"], inputs | {"Genome build": "hg19"}, history_id=history, inputs_by="name"
    )
    outputs = GALAXY.invocations.wait_for_invocation(started["id"], maxwait=900)["outputs"]
    assert {finished(output)["state"] for output in outputs.values()} == {"ok"}
    assert visible(history) == sorted([*before, "Report", "Findings", "Sample table", "Genes of interest"])
