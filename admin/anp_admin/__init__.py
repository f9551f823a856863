"""What only an admin does: accounts, migrations, backup, and the local stack."""

OPERATOR_FILE = "operator.env"
"""`anp up` writes the operator's three URLs to this file in the home."""
