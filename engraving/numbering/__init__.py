"""Which label goes on which rest."""
