"""The fault simulation: a backend and a cluster in memory, the faults that befall them, and who may delete what."""
