//! Seeded simulated machines, faults and factory noise.
