"""The typed settings, and the files that are made from them."""

import jsonschema
import pytest
import yaml
from conftest import ROOT, default_config

from config.make_config import contents
from deepreap.errors import UserError
from deepreap.settings import Settings


def read(name):
    return yaml.safe_load((ROOT / "config" / name).read_text())


def test_the_config_and_the_schema_are_up_to_date():
    for name, text in contents().items():
        assert (ROOT / "config" / name).read_text() == text, "Run `make config`."
    assert default_config(**read("config.yaml")).model_dump() == Settings().model_dump()


@pytest.mark.parametrize("preset", ["config", "best", "demo", "paper"])
def test_each_preset_fits_the_schema(preset):
    jsonschema.validate(read(f"{preset}.yaml"), read("schema.yaml"))
    jsonschema.validate(default_config(**read(f"{preset}.yaml")).model_dump(), read("schema.yaml"))


def test_text_from_the_command_line_gets_its_type():
    typed = default_config(
        gpu="true",
        finetune={"epochs": "3", "learning_rate": "1e-4"},
        labels="null",
        group_column=7,
        blank_means_absent="true",
        unknown_codes="-1,9",
        table_study={"search": {"genes": {"epochs": {"high": "50"}, "batches": ["2"]}}},
    )
    assert (typed.gpu, typed.labels, typed.group_column) == (True, None, "7")
    assert (typed.finetune.epochs, typed.finetune.learning_rate, typed.finetune.zoom) == (
        3,
        1e-4,
        0.1,
    )
    assert (typed.blank_means_absent, typed.unknown_codes) == (True, ["-1", "9"])
    genes = typed.table_study.search.genes
    assert (genes.epochs.low, genes.epochs.high, genes.batches) == (20, 50, [2])


@pytest.mark.parametrize(
    ("changes", "sentence"),
    [
        ({"sweep": {"tolerence": 0.1}}, r"Did you mean `sweep\.tolerance`"),
        ({"runs": 0}, "`runs` is wrong: input should be greater"),
        (
            {"spreading": {"gamma": [2, -1]}},
            r"`spreading\.gamma` is wrong: input should be greater",
        ),
        ({"sweep": 3}, "`sweep` is wrong"),
        ({"cross_validation_folds": 1}, "one fold leaves nothing"),
        ({"frozen": {"backbone": "resnet50"}}, "'dinov2_small'"),
    ],
)
def test_a_wrong_setting_is_a_sentence(changes, sentence):
    with pytest.raises(UserError, match=sentence):
        default_config(**changes)


def test_results_are_never_written_among_the_images(tmp_path):
    (tmp_path / "images").mkdir()
    for outdir in (tmp_path, tmp_path / "images"):
        with pytest.raises(UserError, match="`outdir`"):
            default_config(images=tmp_path / "images", outdir=outdir).check_for_a_run()


def test_a_job_can_read_only_the_settings_that_its_rule_declares():
    own = Settings.from_excerpt(
        default_config(seed=3).excerpt(["seed", "sweep.tolerance", "frozen"])
    )
    assert (own.seed, own.sweep.tolerance, own.frozen.gamma) == (3, 0.01, 0.5)
    for section, name in ((own, "runs"), (own.sweep, "fractions")):
        with pytest.raises(AttributeError):
            getattr(section, name)
    assert Settings().sweep.fractions
