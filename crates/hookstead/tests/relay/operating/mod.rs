//! Installing, checking, backing up and restoring.
