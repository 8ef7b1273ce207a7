//! Names the traps in an explained plan, orders its steps, and compares plans.
