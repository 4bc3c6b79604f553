"""The checks that are made with the load off."""

import io
import json
import time
import zipfile
from collections.abc import Iterator

from bench.soaking.cases import Stored
from bench.soaking.client import PATIENCE, Client
from bench.soaking.ledger import Fault, Ledger
from bench.soaking.pictures import Pixels, check_zip
from bench.soaking.target import Sample

MB = 10**6
# What may be gained after the warm-up, since an allocator keeps some of its highest mark.
SLACK = {"server_memory": 4 * MB, "worker_memory": 16 * MB, "server_descriptors": 0, "worker_descriptors": 0}


def check_assets(client: Client, stored: Stored, ledger: Ledger) -> None:
    listed: set[str] = set()
    after = ""
    while after is not None:
        page = client.get(f"/v1/assets?limit=1000&after={after}").expect(200).json()
        listed.update(asset["id"] for asset in page["assets"])
        after = page["next"]
    contents = {model.id: model.content for model in stored.models} | {id: card.file() for id, card in stored.cards}
    for asset, content in contents.items():
        if asset in listed and client.get(f"/v1/assets/{asset}/content").body == content:
            ledger.count("assets")
        else:
            ledger.fail(Fault("lost asset", "it is not listed, or its bytes have changed"), asset)


def check_batch(client: Client, batch: str, expected: dict[str, Pixels], ledger: Ledger) -> None:
    deadline = time.monotonic() + PATIENCE
    while client.get(f"/v1/batches/{batch}").expect(200, check="lost asset").json()["state"] != "done":
        if time.monotonic() > deadline:
            raise Fault("unanswered", f"the batch {batch} never ended")
        time.sleep(0.1)
    results = client.get(f"/v1/batches/{batch}/results.zip").expect(200).body
    with zipfile.ZipFile(io.BytesIO(results)) as archive:
        items = json.loads(archive.read("report.json"))["items"]
    # An item is given up when its worker has been killed three times.
    killed = {item["asset"] for item in items if "signal 9" in item.get("error", {}).get("detail", "")}
    check_zip(results, {f"{asset}.png": pixels for asset, pixels in expected.items() if asset not in killed})
    ledger.count("batch items", len(expected) - len(killed))


def growth(warm: Sample, last: Sample) -> Iterator[Fault]:
    for name, slack in SLACK.items():
        before, after = getattr(warm, name), getattr(last, name)
        if after > before + slack:
            yield Fault("growth", f"{name} went from {before:,} to {after:,}, and may gain {slack:,}")


def check_idle(sample: Sample, most_megabytes: float) -> None:
    if sample.pss > most_megabytes * MB:
        raise Fault("idle memory", f"the PSS is {sample.pss / MB:.0f} MB, over {most_megabytes:g}")
