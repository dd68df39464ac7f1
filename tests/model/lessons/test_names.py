import numpy as np
import pytest

import enose
from enose.model.lessons.names import near_misses, require_clear, resembles, with_gas


@pytest.mark.parametrize(
    "pair",
    ["ethanl ethanol", "methanol ethanol", "mnit mint", "C0 CO", "coffe coffee", "gas_1 gas-1"],
)
def test_a_slip_resembles_the_name(pair):
    assert resembles(*pair.split())


@pytest.mark.parametrize(
    "pair",
    [
        "CO2 CO",
        "CO+ethanol ethanol",
        "ethylene ethanol",
        "sample10 sample11",
        "12 21",
        "A B",
        "1.5 15",
    ],
)
def test_another_gas_does_not(pair):
    assert not resembles(*pair.split())


def test_a_new_name_guards_against_its_own_slips():
    labels = ["acetone", "", "ETHANOL", "aceton"]
    assert near_misses(labels, ["ethanol"]) == {"aceton": "'aceton' is nearly 'acetone'"}


def test_consent_is_by_name():
    require_clear("methanol", ["ethanol"], new=["Methanol"])
    with pytest.raises(enose.InputError, match="--new 'ethanl'"):
        require_clear("ethanl", ["ethanol"], new=["methanol"])


def test_a_gas_labels_rows_but_never_overrides_them():
    rows = enose.Dataset.from_arrays([[1, 2], [3, 4]], ["co", ""])
    assert with_gas(rows, "CO").labels.tolist() == ["CO", "CO"]
    with pytest.raises(enose.InputError, match="its own label 'co'"):
        with_gas(rows, "ethanol")


@pytest.mark.parametrize("method", ["adaptive", "angle", "lda"])
def test_classes_are_removed_merged_and_renamed(cases, method):
    model = enose.train(cases / "learning/train.csv", method=method)
    test = enose.read(cases / "learning/test.csv")
    renamed = model.edit(rename={"ch4": "CO", "CO": "methane"})
    assert (renamed.classes, renamed.classifier) == (("CO", "methane", "ethanol"), model.classifier)

    removed, kept = model.edit(remove="CH4"), test.take(test.labels != "CH4")
    assert removed.classes == ("CO", "ethanol")
    assert np.mean(removed.classify(kept).gas == kept.labels) > 0.85

    taught = enose.read(cases / "learning/train.csv")
    labels = taught.labels.copy()
    labels[np.flatnonzero(labels == "ethanol")[:4]] = "alcohol"
    merged = enose.train(taught, labels, method=method).edit(merge={"alcohol": "ethanol"})
    assert merged.classes == model.classes
    assert np.mean(merged.classify(test).gas == test.labels) > 0.85


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"remove": "NO2"}, "no class is named"),
        ({"remove": ["CO", "CH4"]}, "at least two"),
        ({"merge": {"CO": "CO"}}, "cannot also be kept"),
        ({"rename": {"CO": "Ethanol"}}, "use --merge"),
        ({"rename": {"CO": "Unknown"}}, "cannot be named"),
    ],
)
def test_an_impossible_edit_is_refused(cases, edit, message):
    with pytest.raises(enose.InputError, match=message):
        enose.Model.load(cases / "released/angle.json").edit(**edit)


@pytest.mark.parametrize("method", ["adaptive", "angle", "lda"])
def test_two_unlike_gases_merge_into_a_class_that_names_both(cases, method):
    model = enose.train(cases / "learning/train.csv", method=method).edit(merge={"CO": "CH4"})
    data = enose.read(cases / "learning/test.csv")
    named = model.classify(data).gas == [label.replace("CO", "CH4") for label in data.labels]
    assert named.mean() > 0.95


def test_a_number_or_a_stand_in_is_no_new_gas_among_names():
    assert list(near_misses(["0", "Test", "gin", "7"], ["rum", "tea"], ["7"])) == ["0", "Test"]
    assert not near_misses(["3"], ["1", "2"])
