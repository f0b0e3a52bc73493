"""Sources, label sheets, images, tables, same-eye groups and splits."""
