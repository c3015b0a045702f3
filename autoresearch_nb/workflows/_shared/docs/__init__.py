"""Documents as they were saved: read with positions, checked for links, changed in place, and put back."""
