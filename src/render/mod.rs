//! Every GL call and object.
