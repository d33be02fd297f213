"""A ``Fit``, and all that makes or remakes one."""
