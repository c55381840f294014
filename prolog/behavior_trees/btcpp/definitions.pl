:- module(bt_btcpp_definitions,
          [ define_trees/5,             % +Document, +Sources, +Options, -Main, -Warnings
            tree_definition/6           % +Document, +ID, +Options, +Typing, -Root, -TreeOptions
          ]).
:- use_module(library(apply), [include/3, maplist/3]).
:- use_module(library(lists), [list_to_set/2, member/2]).
:- use_module(library(option), [option/2]).
:- use_module(library(ordsets), [ord_memberchk/2, ord_subtract/3]).
:- use_module('../../behavior_trees', [define_tree/3]).
:- use_module(blackboard, [meet_needs/4, name_warnings/3, uses_constants/2]).
:- use_module(lower, [lower/3]).
:- use_module(parts, [linker/3, part_size/2, subtree_id/3, tree_part/3]).
:- use_module(problems, [refuse/2, within_limit/3]).
:- use_module(sources, [add_earlier_trees/2, keep_sources/4]).

/** <module> Define the trees of a document

The main tree comes first, and an error in it or in a tree that it uses defines nothing. Any other
tree that has an error is a draft: it is left undefined, with a warning.
*/

%!  define_trees(+Document, +Sources, +Options, -Main, -Warnings) is det.
%
%   Document was read from Sources. Options are those of load_btcpp/3.

define_trees(Own, Sources, Options, Main, Warnings) :-
    main_tree(Own, Sources, Options, Main),
    add_earlier_trees(Own, Document),
    linker(Document, Options, Linker),
    tree_part(Linker, Main, Part),
    definition(Part, main, Options, inferred, Root, TreeOptions, Warnings0),
    define_tree(Main, Root, TreeOptions),
    part_size(Part, Size),
    Own = document(_, Trees, _, _),
    findall(ID-At, (member(tree(ID, _, At), Trees), ID \== Main), Others),
    phrase(define_others(Others, Linker, Options, Size, Roots), Drafts),
    keep_sources(Document, Main, Options, [Main-Root|Roots]),
    findall(Warning, ( member(Warning, Warnings0) ; member(Warning, Drafts) ), Warnings).

define_others([], _, _, _, []) -->
    [].
define_others([ID-At|Others], Linker, Options, Total0, [ID-Root|Roots]) -->
    { Error = error(_, _),
      catch(define_other(ID, At, Linker, Options, Total0, Total, Root), Error, true)
    },
    (   { var(Root) }
    ->  [warning(draft(ID, Error), At)],
        { Root-Total = draft-Total0 }
    ;   []
    ),
    define_others(Others, Linker, Options, Total, Roots).

define_other(ID, At, Linker, Options, Total0, Total, Root) :-
    tree_part(Linker, ID, Part),
    part_size(Part, Size),
    Total is Total0 + Size,
    within_limit(nodes, Total, At),
    definition(Part, other, Options, inferred, Root, TreeOptions, _),
    define_tree(ID, Root, TreeOptions).

main_tree(document(Named, Trees, Models, At), Sources, Options, Main) :-
    findall(ID, member(tree(ID, _, _), Trees), IDs),
    (   ( option(main(Main), Options) ; Sources-Named = [file(_)]-[Main] )
    ->  (   memberchk(Main, IDs)
        ->  true
        ;   refuse(missing(behavior_tree, Main), At)
        )
    ;   findall(Used, (member(tree(_, Node, _), Trees), subtree_id(Node, Models, Used)), Uses),
        maplist(sort, [IDs, Uses], [All, Inner]),
        ord_subtract(All, Inner, Outer),
        list_to_set(Named, Distinct),
        include(is_in(Outer), Distinct, NamedOuter),
        (   NamedOuter = [First|Rest],
            ( Rest == [] ; Sources = [file(_)|_] )
        ->  Main = First
        ;   (   Outer = [Only]
            ;   Outer-IDs = []-[Only|_] % which leads to a cycle
            )
        ->  Main = Only
        ;   refuse(main_tree(Outer), At)
        )
    ).

is_in(Set, Element) :-
    ord_memberchk(Element, Set).

%!  tree_definition(+Document, +ID, +Options, +Typing, -Root, -TreeOptions) is det.
%
%   Root and TreeOptions are what the tree ID would be defined with. For Typing see types.pl.

tree_definition(Document, ID, Options, Typing, Root, TreeOptions) :-
    (   arg(1, Document, [ID])
    ->  Role = main
    ;   Role = other
    ),
    linker(Document, Options, Linker),
    tree_part(Linker, ID, Part),
    definition(Part, Role, Options, Typing, Root, TreeOptions, _).

definition(Part, Role, Options, Typing, Root, TreeOptions, Warnings) :-
    lower(Part, Root, Needs),
    given_options(Role, Needs, Options, Given),
    declarations(Given, Declared),
    meet_needs(Needs, Declared, Typing, Inferred),
    (   Role == main
    ->  name_warnings(Needs, Declared, Warnings)
    ;   Warnings = []
    ),
    (   Inferred == []
    ->  TreeOptions = Given
    ;   TreeOptions = [blackboard(Inferred)|Given]
    ).

% The options are for the main tree, but enumerators are the same in all.
given_options(main, _, Options, Given) :-
    include(tree_option, Options, Given).
given_options(other, Needs, Options, Given) :-
    declarations(Options, Declared),
    findall(const(Name, Value), (member(const(Name, Value), Declared), integer(Value)), Constants),
    (   uses_constants(Needs, Constants)
    ->  Given = [blackboard(Constants)]
    ;   Given = []
    ).

declarations(Options, Declared) :-
    findall(Declaration,
            ( member(Option, Options),
              memberchk(Option, [blackboard(Declarations), environment(Declarations)]),
              member(Declaration, Declarations)
            ),
            Declared).

tree_option(blackboard(_)).
tree_option(environment(_)).
tree_option(environment_update(_)).
tree_option(specifications(_)).
