//! Adds the type parameters and the inlining that device code leaves unwritten.

use syn::visit_mut::{self, VisitMut};
use syn::{Expr, GenericArgument, PathArguments, parse_quote};

/// What the current function works on, judging by the types in its signature.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Scope {
    #[default]
    Host,
    Values,
    Point,
    Column,
}

#[derive(Default)]
pub struct Rewrite {
    scope: Scope,
}

impl VisitMut for Rewrite {
    fn visit_item_fn_mut(&mut self, function: &mut syn::ItemFn) {
        function.attrs.push(parse_quote!(#[inline(always)]));
        visit_mut::visit_item_fn_mut(self, function);
    }

    fn visit_impl_item_fn_mut(&mut self, function: &mut syn::ImplItemFn) {
        function.attrs.push(parse_quote!(#[inline(always)]));
        visit_mut::visit_impl_item_fn_mut(self, function);
    }

    fn visit_signature_mut(&mut self, signature: &mut syn::Signature) {
        self.scope = Scope::Host;
        visit_mut::visit_signature_mut(self, signature);
        let parameters = &mut signature.generics.params;
        if self.scope != Scope::Host {
            parameters.push(parse_quote!(V: ::exec_space::Lanes));
        }
        match self.scope {
            Scope::Point => parameters.push(parse_quote!(B: ::exec_space::Backend<Value = V>)),
            Scope::Column => parameters.push(parse_quote!(B: ::exec_space::Columns<Value = V>)),
            Scope::Host | Scope::Values => {}
        }
    }

    fn visit_type_path_mut(&mut self, ty: &mut syn::TypePath) {
        visit_mut::visit_type_path_mut(self, ty);
        let bare = ty.qself.is_none() && ty.path.segments.len() == 1;
        let Some(segment) = ty.path.segments.last_mut().filter(|_| bare) else { return };
        let name = segment.ident.to_string();
        let scope = match (name.as_str(), &mut segment.arguments) {
            ("Real" | "Mask", PathArguments::None) => {
                segment.arguments = PathArguments::AngleBracketed(parse_quote!(<V>));
                Scope::Values
            }
            ("At" | "Slot" | "Column" | "Team", PathArguments::AngleBracketed(list)) if list.args.len() == 1 => {
                let whole = name == "Column" || name == "Team";
                let in_column = self.scope == Scope::Column && !whole;
                let backend = if in_column { parse_quote!(B::Layers) } else { parse_quote!(B) };
                list.args.insert(0, GenericArgument::Type(backend));
                if whole { Scope::Column } else { Scope::Point }
            }
            _ => return,
        };
        if scope > self.scope {
            self.scope = scope;
        }
    }

    /// Stable Rust takes an attribute on a closure only where the closure is an argument.
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        let arguments = match expr {
            Expr::Call(call) => &mut call.args,
            Expr::MethodCall(call) => &mut call.args,
            _ => return,
        };
        for argument in arguments {
            if let Expr::Closure(closure) = argument {
                closure.attrs.push(parse_quote!(#[inline(always)]));
            }
        }
    }

    fn visit_local_init_mut(&mut self, init: &mut syn::LocalInit) {
        if let Expr::Closure(closure) = &*init.expr {
            *init.expr = parse_quote!(::core::convert::identity(#closure));
        }
        visit_mut::visit_local_init_mut(self, init);
    }
}
