"""The settings that say where the photographs are, and how their sheets are read."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from deepreap.settings.section import FilePath, Section, Unique, setting

# As `images` or `table`, this stands for the data that come with the package.
DEMO = "builtin:demo"
# As `labels`, these stand for the folders' names, and for no labels at all.
FOLDERS, NO_LABELS = "folders", "none"
DEFAULT_PATIENT_PATTERN = r"(?i)^([^/]*\d[^/]*?)[ _-](?:left|right|l|r|os|od)(?![a-z])[^/]*$"


def _as_list(values: Any) -> Any:
    """Values may stand alone or between commas, and YAML reads the words yes and no as truth values."""
    if not isinstance(values, list | tuple):
        values = listed(values) if isinstance(values, str) else [values]
    return [("no", "yes")[each] if isinstance(each, bool) else each for each in values]


def _as_truth(value: Any) -> Any:
    """From the command line, true and false come as text."""
    return (
        {"true": True, "false": False}.get(value.lower(), value)
        if isinstance(value, str)
        else value
    )


Columns = str | list[str] | None
Values = Annotated[list[str], BeforeValidator(_as_list), Unique]


class Sheet(Section):
    sheet: FilePath
    folder: str | None = setting(None, "Where its images lie, within `images`.")
    part: Literal["train", "val", "test"] | None = None
    worksheet: str | None = None


class Scale(Section):
    order: Annotated[Values, Field(min_length=2)] | None = setting(None, "From the mildest up.")
    ungradable: Values | None = setting(None, "Its codes for an image that can't be graded.")
    unknown: Values | None = setting(None, "Its codes for not known, or uncertain.")
    refer_from: str | None = setting(
        None, "The mildest grade to refer. null: 2 on a scale of 0 to 4."
    )


class ReadingSettings(Section):
    images: FilePath | None = setting(
        None, "A folder or a zip. null: the VietAI competition on Kaggle."
    )
    labels: FilePath | Annotated[list[FilePath | Sheet], Field(min_length=1)] | None = setting(
        None,
        f"A sheet; a list of sheets or of {{sheet, folder, part}}; `{FOLDERS}`; or `{NO_LABELS}`. "
        "null: the images' own sheet.",
    )
    worksheet: str | None = setting(None, "Needed when a workbook holds several tables.")
    image_column: Columns = setting(
        None, "One column, or two for left and right. null: found from the file names."
    )
    label_columns: Columns | dict[str, str] = setting(
        None, 'Findings: columns, rules such as "DR_ICDR >= 2", or {name: rule}.'
    )
    grade_columns: Columns | dict[str, Scale | None] = setting(
        None, "Ordered grades: columns, or {column: {order, ungradable, unknown, refer_from}}."
    )
    class_column: str | None = setting(
        None, "One class for each image. If none of these three is set, the targets are looked for."
    )
    blank_means_absent: Annotated[bool | Columns, BeforeValidator(_as_truth)] = setting(
        None,
        "true, or some columns: an empty cell means absent. false: unknown. null: that, or ask.",
    )
    ungradable_codes: Values | None = setting(None, "Values, such as [5], that mean ungradable.")
    unknown_codes: Values | None = setting(None, "Values, such as [-1], that mean unknown.")
    patient_labels: Columns = setting(
        None, "Targets that are known only by patient. null: found in sheets that name both eyes."
    )
    group_column: str | None = setting(
        None, "Patients. null: a column with a name such as patient_id, if there is one."
    )
    patient_pattern: str | None = setting(
        DEFAULT_PATIENT_PATTERN,
        "Patients from file names: the first group of this regular expression. The default fits "
        "17_left.jpg.",
    )
    eye_column: str | None = setting(None, "Left or right. null: found, or read from file names.")
    grader_column: str | None = setting(None, "Who graded the row. The majority stands.")
    grader_columns: dict[str, list[str] | dict[str, str]] | None = setting(
        None,
        "A column for each grader: {target: [columns]}, or {target: {grader: column}}. null: found "
        "from names such as DR_grader1.",
    )
    quality_column: str | None = setting(
        None, "1 for a photograph that is good enough. Results are also given by it."
    )
    site_column: str | None = setting(None, "Clinics. Each is also held out in turn.")
    split_column: str | None = setting(None, "Your own split, as train and test.")
    subgroup_columns: Columns = setting(
        None, "Results are also given by these columns, such as sex or age."
    )
    ignore_columns: Columns = setting(None, "Columns that are never used, whatever they look like.")
    skip_problems: bool = setting(
        False, "Leave out missing, unreadable and conflicting images instead of stopping."
    )

    def named_sheets(self) -> list[Sheet]:
        if self.labels in (None, FOLDERS, NO_LABELS):
            return []
        given = self.labels if isinstance(self.labels, list) else [self.labels]
        return [
            each if isinstance(each, Sheet) else Sheet.model_validate({"sheet": each})
            for each in given
        ]


def listed(columns: Columns) -> list[str]:
    """A setting's columns. On the command line they may stand between commas."""
    return [
        name.strip() for name in (columns.split(",") if isinstance(columns, str) else columns or [])
    ]
