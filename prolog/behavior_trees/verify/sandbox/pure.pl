:- module(bt_verify_pure,
          [ is_pure/1,                  % +Indicator
            is_pure_library/1           % +Module
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../reach', [has_own_clause/1]).

/** <module> The predicates that a hook may call as they are

Their answers depend on their arguments alone, and they change nothing that a later tick could see.
The sandbox translates the goals among their arguments. Whatever is not listed here is copied,
modelled, refused or named in a warning, so an omission costs a warning and never a false proof.
*/

%!  is_pure(+Indicator) is semidet.
%
%   Indicator is `Module:Name/Arity`, where Module is `system` for every built-in.

is_pure(system:Name/Arity) :-
    !,
    (   pure_built_in(Name)
    ->  true
    ;   writes_to_current_output(Name/Arity)
    ).
is_pure(Module:_) :-
    is_pure_library(Module).

%!  is_pure_library(+Module) is semidet.

is_pure_library(Module) :-
    memberchk(Module,
              [ aggregate, apply, assoc, clpb, clpfd, dif, error, heaps, lists, nb_rbtrees, nb_set,
                occurs, ordsets, pairs, rbtrees, solution_sequences, sort, swi_option, terms,
                ugraphs, varnumbers, when
              ]),
    module_property(Module, class(library)),
    \+ ( extension_hook(Module, Head), has_own_clause(Module:Head) ).

extension_hook(clpfd, run_propagator(_, _)).
extension_hook(error, has_type(_, _)).

% The search sends that stream nowhere.
writes_to_current_output(Indicator) :-
    memberchk(Indicator,
              [ current_output/1, flush_output/0, nl/0, put_char/1, put_code/1, tab/1,
                ttyflush/0, write/1, write_canonical/1, write_term/2, writeln/1, writeq/1
              ]).

term_expansion(pure_built_ins(Names), Clauses) :-
    findall(pure_built_in(Name), member(Name, Names), Clauses).

pure_built_ins(
    [ % control, but no limit on depth or inferences, of which a copy needs more
      bagof, call_cleanup, call_residue_vars, fail, false, findall, findnsols, forall, freeze,
      ignore, not, notrace, once, repeat, reset, setof, setup_call_catcher_cleanup,
      setup_call_cleanup, shift, sig_atomic, throw, true, undefined, with_mutex, with_output_to,
      % comparing and unifying
      =, \=, ==, \==, =@=, \=@=, @<, @=<, @>, @>=, ?=, compare, same_term, subsumes_term, unifiable,
      unify_with_occurs_check,
      % types
      acyclic_term, atom, atomic, attvar, blob, callable, compound, cyclic_term, float, ground,
      integer, is_dict, is_list, is_most_general_term, nonground, nonvar, number, rational, string,
      var,
      % terms
      =.., arg, compound_name_arguments, compound_name_arity, copy_term, copy_term_nat, del_attr,
      del_attrs, duplicate_term, frozen, functor, get_attr, get_attrs, nb_linkarg, nb_setarg,
      numbervars, setarg, strip_module, term_attvars, term_hash, term_singletons, term_variables,
      var_number, variant_hash, variant_sha1,
      % numbers and lists
      between, bounded_number, divmod, float_class, float_parts, keysort, length, memberchk, msort,
      nth_integer_root_and_remainder, plus, sort, succ,
      % text
      atom_chars, atom_codes, atom_concat, atom_length, atom_number, atom_string, atom_to_term,
      atomic_concat, atomic_list_concat, atomics_to_string, char_code, char_type, code_type,
      downcase_atom, get_string_code, name, number_chars, number_codes, number_string,
      read_term_from_atom, split_string, string_bytes, string_chars, string_code, string_codes,
      string_concat, string_length, string_lower, string_upper, sub_atom, sub_atom_icasechk,
      sub_string, term_string, term_to_atom, text_concat, text_to_string, upcase_atom,
      wildcard_match, write_length,
      % dicts
      :<, >:<, b_set_dict, del_dict, dict_create, dict_pairs, get_dict, nb_link_dict, nb_set_dict,
      put_dict, select_dict,
      % what joins the answers of a table with modes
      first, last, max, min, sum,
      % names of files, and dates
      date_time_stamp, file_base_name, file_directory_name, file_name_extension, stamp_date_time,
      % what libraries use of the system's own helpers
      '$domain_error', '$instantiation_error', '$must_be', '$seek_list', '$skip_list',
      '$type_error', context_module, current_op, current_prolog_flag, garbage_collect, sleep
    ]).
