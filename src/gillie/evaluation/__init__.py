"""`gillie eval`: everyday requests, put to the configured model and judged by the end state."""
