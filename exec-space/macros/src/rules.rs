//! The three rules of device code: no launch, no recursion, no printing.

use syn::visit::{self, Visit};
use syn::{Error, Expr, Ident, ImplItem, Item};

const PRINTERS: [&str; 7] = ["print", "println", "eprint", "eprintln", "dbg", "write", "writeln"];
const LAUNCHERS: [&str; 3] = ["parallel_for", "for_columns", "for_teams"];

/// Checks a function, or the functions of an `impl` together.
pub fn check(item: &Item) -> syn::Result<()> {
    let functions: Vec<_> = match item {
        Item::Fn(function) => vec![(&function.sig.ident, &*function.block)],
        Item::Impl(block) => (block.items.iter())
            .filter_map(|item| if let ImplItem::Fn(f) = item { Some((&f.sig.ident, &f.block)) } else { None })
            .collect(),
        _ => return Err(Error::new_spanned(item, "`device` goes on a function or an `impl`")),
    };
    let mut calls = Vec::new();
    for (name, block) in functions {
        let mut body = Body { associated: matches!(item, Item::Impl(_)), calls: Vec::new(), refusal: None };
        body.visit_block(block);
        body.refusal.map_or(Ok(()), Err)?;
        calls.extend(body.calls.into_iter().map(|callee| (name, callee)));
    }
    match calls.iter().find(|(caller, callee)| reaches(&calls, callee, caller)) {
        Some((caller, callee)) => Err(Error::new_spanned(
            callee,
            format!("`{caller}` calls itself, but device code cannot recurse: use a loop"),
        )),
        None => Ok(()),
    }
}

/// Whether a call of `from` leads to a call of `to`.
fn reaches(calls: &[(&Ident, &Ident)], from: &Ident, to: &Ident) -> bool {
    let (mut seen, mut pending) = (Vec::new(), vec![from]);
    while let Some(function) = pending.pop() {
        if !seen.contains(&function) {
            seen.push(function);
            pending.extend(calls.iter().filter(|call| call.0 == function).map(|call| call.1));
        }
    }
    seen.contains(&to)
}

struct Body<'a> {
    /// In an `impl`, its own functions are named through `self` or `Self`.
    associated: bool,
    calls: Vec<&'a Ident>,
    refusal: Option<Error>,
}

impl<'a> Body<'a> {
    fn refuse_launch(&mut self, name: &Ident) {
        if LAUNCHERS.iter().any(|launcher| name == launcher) {
            self.refusal.get_or_insert(Error::new_spanned(name, "device code cannot launch a kernel"));
        }
    }

    fn note_call(&mut self, function: &'a Expr) {
        let Expr::Path(syn::ExprPath { path, .. }) = function else { return };
        let names: Vec<_> = path.segments.iter().map(|segment| &segment.ident).collect();
        match names[..] {
            [name] if !self.associated => self.calls.push(name),
            [owner, name] if owner == if self.associated { "Self" } else { "self" } => self.calls.push(name),
            [.., name] => self.refuse_launch(name),
            [] => {}
        }
    }
}

impl<'a> Visit<'a> for Body<'a> {
    fn visit_expr_call(&mut self, call: &'a syn::ExprCall) {
        self.note_call(&call.func);
        visit::visit_expr_call(self, call);
    }

    fn visit_expr_method_call(&mut self, call: &'a syn::ExprMethodCall) {
        self.refuse_launch(&call.method);
        if matches!(&*call.receiver, Expr::Path(receiver) if receiver.path.is_ident("self")) {
            self.calls.push(&call.method);
        }
        visit::visit_expr_method_call(self, call);
    }

    fn visit_macro(&mut self, invocation: &'a syn::Macro) {
        let name = invocation.path.segments.last().map(|segment| &segment.ident);
        if name.is_some_and(|name| PRINTERS.iter().any(|printer| name == printer)) {
            let message = "device code cannot print: report through `abort_if`, or write to a field";
            self.refusal.get_or_insert(Error::new_spanned(&invocation.path, message));
        }
    }
}

#[cfg(test)]
mod tests {
    fn verdict(source: &str) -> String {
        super::check(&syn::parse_str(source).unwrap()).map_or_else(|error| error.to_string(), |()| "accepted".into())
    }

    #[test]
    fn recursion_is_refused_however_it_is_spelled() {
        for source in [
            "fn sort(x: u8) { sort(x) }",
            "fn sort(x: u8) { each(|y| self::sort(y)) }",
            "impl A { fn sort(&self) { self.sort() } }",
            "impl A { fn sort(&self) { Self::merge(self) } fn merge(&self) { self.sort() } }",
        ] {
            assert_eq!(verdict(source), "`sort` calls itself, but device code cannot recurse: use a loop");
        }
    }

    #[test]
    fn a_namesake_is_not_recursion() {
        assert_eq!(verdict("fn sqrt(x: Real) -> Real { x.sqrt() }"), "accepted");
        assert_eq!(verdict("impl A { fn at(&self) { self.inner.at(); at() } fn b(&self) { self.at() } }"), "accepted");
    }

    #[test]
    fn printing_and_launching_are_refused() {
        assert!(verdict("fn f() { std::eprintln!(\"x\"); }").starts_with("device code cannot print"));
        assert!(verdict("fn f(x: Real) -> Real { 2.0 * dbg!(x) }").starts_with("device code cannot print"));
        assert_eq!(verdict("fn f() { Space::serial(p).parallel_for(a, b); }"), "device code cannot launch a kernel");
        assert_eq!(verdict("fn f() { space.for_teams(a, b); }"), "device code cannot launch a kernel");
        assert_eq!(verdict("fn f() { Space::for_columns(s, a, b); }"), "device code cannot launch a kernel");
    }
}
