"""Reading, downloading, generating and splitting datasets."""
