"""Why an essay got its score, and what its writer could do next."""
