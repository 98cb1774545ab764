"""The statistics of recurrent regions; docs/methods-recurrence.md tells how the parts fit."""
