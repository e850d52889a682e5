"""The fault campaign: kill a run, run it again, and check that nothing was lost or done twice."""
