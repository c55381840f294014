:- module(test_behaverify_files, []).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(library(plunit)).
:- use_module(library(readutil), [read_file_to_string/3]).
:- use_module(library(time), [call_with_time_limit/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/behaverify').
:- use_module('../../prolog/behavior_trees/core/model', [model_fingerprint/2, tree_model/2]).
:- use_module(support/tree_text).

%   Reading .tree files: as people save them, with mistakes, and too large.

sample(Path, Text) :-
    module_property(test_behaverify_files, file(Here)),
    absolute_file_name(Path, File, [relative_to(Here)]),
    read_file_to_string(File, Text, []).

ferry(Text) :-
    sample('../../examples/ferry.tree', Text).

%   The second has variables that are named like Prolog's operators.
listable(Text) :-
    ferry(Text).
listable(Text) :-
    sample('support/everything.tree', Plain),
    foldl(renamed, [' x '-' table ', ' ok '-' dynamic ', ' mode '-' rem ',
                    '( abs , sensor )'-'( abs , ( neg , ( sub , -1 , sensor ) ) )'], Plain, Text).

renamed(Old-New, Text0, Text) :-
    replaced(Old, New, Text0, Text).

fingerprint(Fingerprint-Specifications) :-
    tree_model(model, Model),
    model_fingerprint(Model, Fingerprint),
    get_dict(specifications, Model, Specifications).

listed(Text, Options, Listing) :-
    with_file(Text, Options, File, with_output_to(string(Listing), list_behaverify(File, model))).

saved(Clean, Text, []) :-
    member(Old-New, [ '\n'-'\r\n', '\n'-'\r', '    '-'\t', ' {'-'{', 'True'-true, '\''-'"',
                      '['-'#{ caf\u00e9 \u2192 { \' } # }#[',
                      'checks {}'-'monitors {} end_monitors checks {} end_checks'
                    ]),
    replaced(Old, New, Clean, Text).
saved(Text, Text, [bom(true)]).
saved(Text, Text, [encoding(utf16le), bom(true)]).

:- begin_tests(behaverify_saved_files).

test(read_like_the_clean_file,
     [forall((ferry(Clean), saved(Clean, Text, Options))), Listing == Expected]) :-
    listed(Clean, [], Expected),
    listed(Text, Options, Listing).

test(the_listing_defines_the_same_tree, [forall(listable(Text)), Listed == Loaded]) :-
    load_text(Text, _),
    fingerprint(Loaded),
    load_model([]),
    listed(Text, [], Listing),
    setup_call_cleanup(open_string(Listing, In), ( read(In, _), read(In, :- Goal) ), close(In)),
    call(Goal),
    fingerprint(Listed).

test(a_missing_file, error(existence_error(source_sink, 'no such.tree'))) :-
    load_behaverify('no such.tree', model).

:- end_tests(behaverify_saved_files).

%   mistake(Sections, Formal): the error must point at the ^, which is removed before loading.

mistake([configuration("^hypersafety")], domain_error(supported_feature, hypersafety)).
mistake([enumerations("'a' ^'b'")], syntax_error(expected([',', '}'], "b"))).
mistake([enumerations("^'a")], syntax_error(unclosed(quotation))).
mistake([checks("^#{ note")], syntax_error(unclosed(comment))).
mistake([constants("#{ \u00e9 }# a ^= 1")], syntax_error(unexpected_character(=))).
mistake([constants("a := ^99999999999999999999")], syntax_error(number_too_large)).
mistake([constants("a := 1, ^a := 2")], domain_error(behaverify(unique_name), a)).
mistake([variables("variable { bl x VAR [1, ^0] assign { result { 0 } } }")],
        domain_error(behaverify(between(1, inf)), 0)).
mistake([variables("variable { bl ^x VAR {1, 3} assign { result { 2 } } }")],
        domain_error(behaverify(oneof([1, 3])), 2)).
mistake([variables("variable { bl x VAR INT assign { result { ^x } } }")],
        existence_error(behaverify(variable), x)).
mistake([variables("variable { bl x DEFINE INT assign { result { ^0, 1 } } }")],
        type_error(behaverify(scalar), choice)).
mistake([variables("variable { bl n NEURAL regression INT inputs { 1 } num_outputs { 1 } \c
                    config { table } source { ^'none.onnx' } }")],
        existence_error(source_sink, _)).
mistake([ enumerations("'a', 'b'"),
          variables("variable { bl ^x VAR {'a'} assign { result { 'b' } } }")
        ], domain_error(behaverify(oneof([a])), b)).
mistake([tree("^other {}")], existence_error(behaverify(leaf), other)).
mistake([tree("^act { 1 }")], domain_error(behaverify(arguments(act, 0)), 1)).
mistake([tree("decorator { d repeat ^0 child { act {} } }")], syntax_error(expected(_, 0))).
mistake([tree("insert { a }"), sub_trees("sub_tree { a insert { ^a } }")],
        domain_error(behaverify(acyclic_sub_tree), a)).
mistake([ tree("composite { c sequence children { act {} act {} } }"),
          specifications("INVARSPEC { (active, ^act) }")
        ], domain_error(behaverify(unique_node), act)).
mistake([specifications("CTLSPEC { ^(finally, True) }")],
        domain_error(behaverify(function_here), finally)).
mistake([specifications("LTLSPEC { (success, ^nobody) }")],
        existence_error(behaverify(name), nobody)).
mistake([variables(Variables), actions(Action)], Formal) :-
    Variables = "variable { bl x VAR [0, 3] assign { result { 0 } } } \c
                 variable { bl k FROZENVAR INT array 2 default { assign { result { 0 } } } }",
    (   member(Code-Formal,
               [ "^True"-type_error(behaverify(int), bool),
                 "^0.5"-type_error(behaverify(int), real),
                 "(add, 1, ^False)"-type_error(behaverify(number), bool),
                 "(if, ^1, 2, 3)"-type_error(behaverify(bool), int),
                 "^k"-type_error(behaverify(scalar), array),
                 "(index, ^x, 0)"-type_error(behaverify(array), scalar),
                 "(index, k, constant_index ^2)"-domain_error(behaverify(between(0, 1)), 2),
                 "(loop, i, [0, ^x] such_that True, i)"-type_error(behaverify(int), name),
                 "^(sub, 1, 2, 3)"-domain_error(behaverify(arguments(sub, 2)), 3),
                 "^(plus, 1, 2)"-existence_error(behaverify(function), plus),
                 "^'red'"-existence_error(behaverify(enumeration), red),
                 "(count, ^(active, act))"-domain_error(behaverify(function_here), active),
                 "^(mult, 4611686018427387904, 4)"-evaluation_error(int_overflow),
                 "(add, 1, 2 ^}"-syntax_error(expected([')'], '}'))
               ]),
        Statement = "variable_statement { x assign { result { ~w } } }"-[Code]
    ;   Statement = "variable_statement { ^k index_of { 0 } assign { result { 0 } } }",
        Formal = domain_error(behaverify(writable_variable), k)
    ;   Statement = "write_environment { w variable_statement { ^x assign { result { 0 } } } }",
        Formal = domain_error(behaverify(environment_variable), x)
    ),
    action(act, [read_variables(k), write_variables(x)], Statement, Action).
mistake([tick_prerequisite(Code)], resource_error(behaverify(expansion(_)))) :-
    member(Code, [ "(or, (loop, ^i, [0, 1000000000000] such_that False, True))",
                   "(or, (loop, i, [1, 999] such_that True, (loop, j, [1, 999] such_that True, \c
                        (loop, ^k, [1, 999] such_that True, True))))"
                 ]).
mistake([variables("variable { bl ^a VAR INT array 9999999999 \c
                    default { assign { result { 0 } } } }")],
        resource_error(behaverify(expansion(_)))).
mistake([sub_trees(["sub_tree { t0 act {} }"|Doublings]), tree("insert { ^t40 }")],
        resource_error(behaverify(expansion(_)))) :-
    findall("sub_tree { t~w composite { c sequence children { insert { t~w } insert { t~w } } } }"-
            [Level, Below, Below],
            ( between(1, 40, Level), Below is Level - 1 ),
            Doublings).

marked_place(Marked, Line:Column) :-
    split_string(Marked, "\n", "", Lines),
    nth1(Line, Lines, Text),
    sub_string(Text, Before, _, _, "^"),
    !,
    Column is Before + 1.

:- begin_tests(behaverify_mistakes).

test(are_named_and_placed, [forall(mistake(Sections, Expected)), Line:Column == Place]) :-
    model_text(Sections, Marked),
    marked_place(Marked, Place),
    replaced(^, '', Marked, Text),
    catch(call_with_time_limit(20, load_text(Text, _)), Error, true),
    assertion(subsumes_term(error(Expected, file(_, _, _, _)), Error)),
    assertion(worded(Error)),
    Error = error(_, file(_, Line, Column, _)).

test(leave_the_old_tree, After == Before) :-
    load_model([]),
    current_tree(model, Before),
    catch(load_model([tree("missing {}")]), error(existence_error(_, _), _), true),
    current_tree(model, After).

test(an_unlisted_variable_is_only_a_warning, Warnings-Status == [access(x)]-success) :-
    model_text([ variables("variable { env x VAR BOOLEAN assign { result { True } } }"),
                 checks("check { c arguments {} read_variables {} condition { x } }"),
                 tree("c {}")
               ], Text),
    load_text(Text, Warnings),
    tick(model, Status).

test(an_endless_file_is_refused, [ condition(access_file('/dev/zero', read)),
                                   error(resource_error(behaverify(characters(_))))
                                 ]) :-
    load_behaverify('/dev/zero', model).

:- end_tests(behaverify_mistakes).
