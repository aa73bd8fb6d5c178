"""Results as text, JSON, JUnit, SARIF and HTML."""
