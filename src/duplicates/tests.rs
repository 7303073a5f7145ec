//! Clusters against brute force.
