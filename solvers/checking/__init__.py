"""What can be said without a search: the validator, certificates, theorems and colours."""
