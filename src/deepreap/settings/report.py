"""The settings of the report."""

import re

from deepreap.settings.section import Count, Section, Share, setting

# A grade's cut, such as `dr>=2`, or one value of a grade or a class.
_OF_A_TARGET = re.compile(r"(.*?[^\s<>=!])(>=|=)([^\s=].*)")


class Report(Section):
    least_cases: Count = setting(
        10, "A label with fewer positive test images is too rare to judge."
    )
    interval_width: Share = setting(
        0.2, "The width of a sensitivity's interval to plan labels for."
    )
    names: dict[str, str] = setting(
        {}, "Readable names of labels and subgroups, such as {D: Diabetic retinopathy}."
    )

    def readable(self, label: str) -> str:
        """What pages and figures call a label. Files of results keep the sheet's own names."""
        if label in self.names or not (parts := _OF_A_TARGET.fullmatch(label)):
            return self.names.get(label, label)
        target, sign, value = parts.groups()
        return f"{self.names.get(target, target)} {sign.replace('>=', '≥')} {value}"
