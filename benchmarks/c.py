"""The exported C: size beside emlearn's forest, instructions on a Cortex-M0+, and speed.

Needs arm-none-eabi-gcc, qemu-system-arm, a C compiler, and the extra `bench`.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import emlearn
import numpy as np
from common import heading, seconds
from sklearn.ensemble import RandomForestClassifier

import enose
from enose.hdl.c.package import Trial
from enose.model.angle.quantise import quantise_vectors
from enose.model.dataset import concatenate
from enose.model.frontend.playback import playback
from enose.model.readers.sources import survey
from enose.sim.native import run_c

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from c_cases import CORTEX_M0, exported, on_cortex_m, run, write

# With `-icount shift=0` an instruction takes a nanosecond, and the board's timer ticks every 40.
TIMED = """
#include <stdint.h>
#define TIMER ((volatile uint32_t *)0x40000000)
#define main untimed
#include "extras/test.c"
#undef main
#define BEGIN TIMER[2] = TIMER[1] = 0xFFFFFFFF, TIMER[0] = 1
#define END(count) printf("=%lu\\n", (unsigned long)(40ULL * (0xFFFFFFFF - TIMER[1]) / (count)))
volatile enose_verdict kept;
int main(void) {
    size_t n, rows = COUNT(FEATURES) / ENOSE_FEATURES;
    enose_start(&nose);
    BEGIN;
    for (n = 0; n < rows; n++) kept = enose_classify(&nose, FEATURES + n * ENOSE_FEATURES);
    END(rows);
#ifdef ENOSE_SENSORS
    BEGIN;
    for (n = 0, rows = 0; n < COUNT(FRAMES); n += 1 + ENOSE_SENSORS, rows++)
        run_front_end(&nose.front_end, FRAMES + n + 1);
    END(rows);
#endif
    return 0;
}
"""
CALLS = ("start", "classify", "gas_name", "sample", "teach", "freeze", "seal", "restore")


def size(folder: Path, source: str, entries: list[str], *flags: str) -> tuple[int, int]:
    """Bytes of flash and RAM for `entries` and all that they call, the compiler's helpers too."""
    roots = [f"-Wl,-e,{entries[0]}", *(f"-Wl,-u,{entry}" for entry in entries)]
    run(folder, *CORTEX_M0, "-nostartfiles", *roots, *flags, source, "-o", "size.elf")
    text, data, bss = map(int, run(folder, "arm-none-eabi-size", "size.elf").split()[6:9])
    return text + data, data + bss


def report(title: str, model: enose.Model, trial: Trial) -> None:
    with TemporaryDirectory() as name:
        folder = exported(model, Path(name), trial=trial)
        write({"timed.c": TIMED, "all.c": '#include "src/enose.c"\nenose_nose nose;\n'}, folder)
        entries = [*(f"enose_{call}" for call in CALLS), "nose"]
        flash, ram = size(folder, "all.c", entries, "-fstack-usage")
        frames = next(folder.glob("*.su")).read_text().splitlines()
        stack = sum(int(line.split("\t")[1]) for line in frames)
        symbols = run(folder, "arm-none-eabi-nm", "-S", "size.elf").splitlines()
        trained = sum(
            int(s.split()[1], 16) for s in symbols if s.endswith(("TRAINED", "CENTROIDS"))
        )
        printed = on_cortex_m(folder, "timed.c", "-icount", "shift=0").splitlines()
    counts = [f"{int(line[1:]):,}" for line in printed if line.startswith("=")]
    print(
        f"| {title} | {flash - trained:,} | {trained:,} | {ram:,} | {stack:,} "
        f"| {counts[0]} | {''.join(counts[1:])} |"
    )


def beside_emlearn(batch: enose.Dataset) -> None:
    """A forest of 10 trees, on the same 16 steady responses."""
    heading("UCI batch 1, 70% to train", "Flash, bytes", "Nearest, %")
    chosen = np.random.default_rng(0).random(len(batch)) < 0.7
    train, test = batch.take(chosen), batch.take(~chosen)
    model = enose.train(train, method="angle")
    right = test.targets(model.classes)
    with TemporaryDirectory() as name:
        folder = exported(model, Path(name))
        flash, _ = size(folder, "src/enose.c", [f"enose_{call}" for call in CALLS[:3]])
        gases = run_c(model.on_chip, model.encode(test))[0].gas
        print(f"| `angle` | {flash:,} | {100 * (gases == right).mean():.1f} |")
        readings = [model.inputs.select(part) for part in (train, test)]
        step = np.abs(np.vstack(readings)).max() / 32767
        for inputs, (codes, unseen) in {
            "the readings in 16 bits": [np.rint(each / step) for each in readings],
            "the samples of `angle`": [quantise_vectors(each, 12) for each in readings],
        }.items():
            forest = RandomForestClassifier(10, random_state=0)
            forest.fit(codes.astype(np.int16), train.targets(model.classes))
            converted = emlearn.convert(forest, method="inline", dtype="int16_t")
            write({"forest.c": converted.save(name="forest")}, folder)
            flash, _ = size(folder, "forest.c", ["forest_predict"], f"-I{emlearn.includedir}")
            accuracy = 100 * (forest.predict(unseen) == right).mean()
            print(f"| emlearn {emlearn.__version__}, on {inputs} | {flash:,} | {accuracy:.1f} |")


def main() -> None:
    first, *later = enose.read("uci-drift").by_batch()
    beside_emlearn(first)

    heading("Cortex-M0+", "Code", "Model", "RAM", "Stack", "An exposure", "A frame")
    for method in ("angle", "adaptive"):
        model = enose.train(first, method=method)
        trial = Trial(model.encode(later[0])[:50], np.full(50, -1) if method != "angle" else None)
        report(f"`{method}`, UCI, {model.classifier.features} features", model, trial)
    found = survey(Path(os.environ["ENOSE_DATA"]) / "solvents")
    raw = enose.train(found.dataset)
    codes = playback(raw.frontend, found.recordings[0]).codes
    trial = Trial(raw.encode(found.dataset)[:20], np.full(20, -1), codes)
    report(f"`adaptive` and front end, solvents, {codes.shape[1]} sensors", raw, trial)

    heading("A learning step, UCI", "NumPy, us", "C, us", "Ratio")
    samples, stored = model.encode(concatenate(later))[:3000], model.on_chip
    targets = np.full(len(samples), -1)
    slow = seconds(lambda: stored.twin(samples, targets), runs=3) / len(samples) * 1e6
    fast = seconds(lambda: run_c(stored, samples, targets), runs=3) / len(samples) * 1e6
    print(f"| {stored.features} features | {slow:.0f} | {fast:.1f} | {slow / fast:.1f} |")


if __name__ == "__main__":
    main()
