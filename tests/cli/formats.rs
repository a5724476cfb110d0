//! The packages of other judges, with their scores and kinds of task.

mod cms;
mod dmoj;
mod icpc;
mod polygon;
