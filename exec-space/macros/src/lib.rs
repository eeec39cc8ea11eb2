//! Attributes that write the boilerplate of device code and enforce its rules.
//! They change no expression's meaning.

mod generics;
mod rules;

use proc_macro::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{FnArg, Item, ItemFn, Type, parse_macro_input, parse_quote};

/// Marks a function, or every function of an `impl`, as callable from kernels.
///
/// Functions and closures become `#[inline(always)]`, without which they would be compiled outside
/// the kernel's instruction set. A function whose signature has a bare `Real`, `Mask`, `At<L>`,
/// `Slot<L>`, `Column<L>` or `Team<L>` becomes generic over the values `V` and the back end `B`.
///
/// Code that prints, launches a kernel or calls itself is refused.
#[proc_macro_attribute]
pub fn device(_: TokenStream, item: TokenStream) -> TokenStream {
    let mut item = parse_macro_input!(item as Item);
    let refusal = rules::check(&item).err().map(syn::Error::into_compile_error);
    generics::Rewrite::default().visit_item_mut(&mut item);
    quote!(#refusal #item).into()
}

/// Turns `fn f(point, arguments..)` into `fn f(arguments..) -> impl Kernel`, ready to be launched.
///
/// `point` is an `At<L>`, a `Column<L>` or a `Team<L>`. The body is device code, and sees each `&mut`
/// argument as an `Output`. The caller may pass a shared reference for that, as the launches of a plan must.
#[proc_macro_attribute]
pub fn kernel(_: TokenStream, item: TokenStream) -> TokenStream {
    let function = parse_macro_input!(item as ItemFn);
    expand_kernel(function).unwrap_or_else(syn::Error::into_compile_error).into()
}

fn expand_kernel(function: ItemFn) -> syn::Result<proc_macro2::TokenStream> {
    rules::check(&Item::Fn(function.clone()))?;
    let ItemFn { attrs, vis, sig, block, .. } = function;
    let mut inputs = sig.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(typed) => Some(typed),
        FnArg::Receiver(_) => None,
    });
    let point = inputs.next();
    let kernel_trait = point.and_then(|point| kernel_trait(&point.ty)).ok_or_else(|| {
        syn::Error::new_spanned(&sig, "a kernel's first argument must be an `At<L>`, a `Column<L>` or a `Team<L>`")
    })?;
    let inputs: Vec<_> = inputs.collect();
    let names = inputs.iter().map(|input| &input.pat);
    let (types, values): (Vec<_>, Vec<_>) = (inputs.iter().map(|input| (&input.pat, &*input.ty)))
        .map(|(name, ty)| match ty {
            Type::Reference(syn::TypeReference { mutability: Some(_), elem, .. }) => {
                (quote!(&::exec_space::Output<#elem>), quote!(::exec_space::Output::new(#name)))
            }
            _ => (ty.to_token_stream(), name.to_token_stream()),
        })
        .unzip();
    let (name, generics, statements) = (&sig.ident, &sig.generics, &block.stmts);
    let mut body: Item = parse_quote! {
        impl #generics #kernel_trait for Arguments<(#(#types,)*)> {
            const NAME: &'static str = stringify!(#name);
            // The inner import hides the outer one if the kernel's crate has the constant.
            #[allow(unused_imports)]
            const PURITY: ::exec_space::PurityOf<Self> = ::exec_space::PurityOf::new({
                use ::exec_space::unless_promised::*;
                {
                    use crate::*;
                    KERNEL_PURITY
                }
            });
            fn run(&self, #point) {
                let (#(#names,)*) = self.0;
                #(#statements)*
            }
        }
    };
    generics::Rewrite::default().visit_item_mut(&mut body);
    let parameters = inputs.iter().map(|&input| {
        let mut parameter = input.clone();
        if let Type::Reference(reference) = &mut *parameter.ty {
            reference.mutability = None;
        }
        parameter
    });
    Ok(quote! {
        #(#attrs)*
        #vis fn #name #generics(#(#parameters),*) -> impl #kernel_trait {
            #[derive(Clone, Copy)]
            struct Arguments<T>(T);
            #body
            Arguments((#(#values,)*))
        }
    })
}

fn kernel_trait(point: &Type) -> Option<syn::Path> {
    let Type::Path(point) = point else { return None };
    let syn::PathSegment { ident, arguments } = point.path.segments.last()?;
    match ident.to_string().as_str() {
        "At" => Some(parse_quote!(::exec_space::Kernel #arguments)),
        "Column" => Some(parse_quote!(::exec_space::ColumnKernel #arguments)),
        "Team" => Some(parse_quote!(::exec_space::TeamKernel #arguments)),
        _ => None,
    }
}
