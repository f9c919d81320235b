"""Every reason for which a finding is no warning: one table, its tests, and the code that applies and counts them."""
