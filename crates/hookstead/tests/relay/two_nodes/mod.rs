//! What must hold when two nodes share one database.
