"""Marking one answer at a time, beside other markers. A row is known by its position here, as
its id may say whose it is."""
