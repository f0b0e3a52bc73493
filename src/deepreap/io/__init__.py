"""Bytes to values: sheets, pictures, archives and downloads."""
