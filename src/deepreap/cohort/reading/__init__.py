"""From image files and their sheets to a draft of a cohort.

A column gets a role from a setting, or from a guess. A guess stands only if the cells bear it out
and no rival reading does. Otherwise reading stops, and shows the setting that would decide it.
"""
