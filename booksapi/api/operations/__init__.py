"""The operations, a file for each subject. `registry.operations` finds every module here."""
