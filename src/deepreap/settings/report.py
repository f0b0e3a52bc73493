"""The settings of the report."""

from deepreap.settings.section import Count, Section, Share, setting


class Report(Section):
    least_cases: Count = setting(
        10, "A label with fewer positive test images is too rare to judge."
    )
    interval_width: Share = setting(
        0.2, "The width of a sensitivity's interval to plan labels for."
    )
