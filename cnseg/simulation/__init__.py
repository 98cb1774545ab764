"""Profiles, cohorts and reads with a known truth."""
