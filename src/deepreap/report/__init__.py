"""Tables, figures and the report pages."""
