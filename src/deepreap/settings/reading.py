"""The settings that say where the photographs are, and how their sheets are read."""

from deepreap.settings.section import FilePath, Section, setting

# As `images` or `table`, this stands for the data that come with the package.
DEMO = "builtin:demo"

Columns = str | list[str] | None


class ReadingSettings(Section):
    images: FilePath | None = setting(
        None, "A folder or a zip. null: the VietAI competition on Kaggle."
    )
    labels: FilePath | None = setting(
        None, "A CSV, TSV or xlsx sheet. null: the one that comes with the images."
    )
    image_column: Columns = setting(
        None, "One column, or two for left and right. null: found from the file names."
    )
    label_columns: Columns | dict[str, str] = setting(
        None, 'Columns, rules such as "DR_ICDR >= 2", or {name: rule}. null: found.'
    )
    group_column: str | None = setting(
        None, "Patients. null: a column with a name such as patient_id, if there is one."
    )
    patient_pattern: str | None = setting(
        r"(?i)^([^/]*\d[^/]*?)[ _-](?:left|right|l|r|os|od)(?![a-z])[^/]*$",
        "Patients from file names: the first group of this regular expression. The default fits "
        "17_left.jpg.",
    )
    site_column: str | None = setting(None, "Clinics. Each is also held out in turn.")
    split_column: str | None = setting(None, "Your own split, as train and test.")
    subgroup_columns: Columns = setting(
        None, "Results are also given by these columns, such as sex or age."
    )
    worksheet: str | None = setting(None, "Needed when a workbook holds several tables.")
    skip_problems: bool = setting(
        False, "Leave out missing, unreadable and conflicting images instead of stopping."
    )
