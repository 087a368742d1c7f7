"""The Scorer (S-cube, section 3.3), and the fidelity head that shares its trunk."""
