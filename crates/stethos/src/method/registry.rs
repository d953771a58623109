use crate::methods::{self, Ensemble};
use crate::{AnyMethod, Error, Method, Result};

/// The methods that can be named. The default holds all that this crate has.
#[derive(Clone, Debug)]
pub struct Registry {
    methods: Vec<AnyMethod>,
}

impl Default for Registry {
    fn default() -> Self {
        Self { methods: methods::built_in() }
    }
}

impl Registry {
    /// Adds a method, in place of any other of its name.
    #[must_use]
    pub fn with(mut self, method: impl Method) -> Self {
        self.methods.retain(|known| known.name() != method.name());
        self.methods.push(AnyMethod::new(method));
        self
    }

    /// The methods' names.
    pub fn names(&self) -> Vec<String> {
        self.methods.iter().map(|method| method.name()).collect()
    }

    /// The method of that name, or the ensemble of several whose names are joined by `+`.
    pub fn method(&self, name: &str) -> Result<AnyMethod> {
        if name.contains('+') {
            let members = name.split('+').map(|member| self.method(member)).collect::<Result<Vec<_>>>()?;
            return Ok(AnyMethod::new(Ensemble::new(members)));
        }
        let found = self.methods.iter().find(|method| method.name() == name.trim());
        found.cloned().ok_or_else(|| Error::UnknownMethod { name: name.to_owned(), known: self.names() })
    }
}

/// A method, or the name of a built-in one.
pub trait IntoMethod {
    /// Fails for an unknown name.
    fn into_method(self) -> Result<AnyMethod>;
}

impl<M: Method> IntoMethod for M {
    fn into_method(self) -> Result<AnyMethod> {
        Ok(AnyMethod::new(self))
    }
}

impl IntoMethod for AnyMethod {
    fn into_method(self) -> Result<AnyMethod> {
        Ok(self)
    }
}

impl IntoMethod for &str {
    fn into_method(self) -> Result<AnyMethod> {
        Registry::default().method(self)
    }
}
