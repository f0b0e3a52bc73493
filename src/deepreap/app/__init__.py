"""The grading page: a local server, and the plain files that a browser runs."""
