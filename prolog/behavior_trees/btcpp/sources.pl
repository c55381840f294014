:- module(bt_btcpp_sources,
          [ keep_sources/2,             % +Document, +Definitions
            source_document/3           % +Tree, +Root, -Document
          ]).
:- use_module(library(assoc), [empty_assoc/1, get_assoc/3, list_to_assoc/2, put_assoc/4]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [member/2]).
:- use_module(parts, [subtree_id/3]).

/** <module> Remember the documents that trees came from

A tree term has its sub-trees expanded and its scripts translated. Whoever saves a tree that they
loaded wants neither, so the document stays at hand while the tree's definition is unchanged.
*/

:- dynamic
    source/3,                           % Tree, Hash of its root, Reference to its document
    document/1.

%!  keep_sources(+Document, +Definitions) is det.
%
%   Definitions, a list of tree(ID, Root, Options), were made from Document.

keep_sources(Document, Definitions) :-
    with_mutex(bt_btcpp_sources,
               ( assertz(document(Document), Reference),
                 forall(member(tree(ID, Root, _), Definitions), keep(ID, Root, Reference))
               )).

keep(ID, Root, Reference) :-
    (   retract(source(ID, _, Old)),
        \+ source(_, _, Old)
    ->  erase(Old)
    ;   true
    ),
    variant_sha1(Root, Hash),
    assertz(source(ID, Hash, Reference)).

%!  source_document(+Tree, +Root, -Document) is semidet.
%
%   Tree was loaded with this Root. Document has Tree as its main tree, and the trees that it uses.

source_document(Tree, Root, document([Tree], Used, Models, At)) :-
    variant_sha1(Root, Hash),
    with_mutex(bt_btcpp_sources,
               ( source(Tree, Hash, Reference),
                 clause(document(document(_, Trees, Models, At)), true, Reference)
               )),
    findall(ID-Node, member(tree(ID, Node, _), Trees), Pairs),
    list_to_assoc(Pairs, Nodes),
    empty_assoc(None),
    reach(Nodes, Models, Tree, None, Reached),
    findall(Entry, (member(Entry, Trees), arg(1, Entry, ID), get_assoc(ID, Reached, _)), Used).

reach(Nodes, Models, ID, Reached0, Reached) :-
    (   get_assoc(ID, Reached0, _)
    ->  Reached = Reached0
    ;   put_assoc(ID, Reached0, true, Reached1),
        get_assoc(ID, Nodes, Node),
        findall(Inner, subtree_id(Node, Models, Inner), IDs),
        foldl(reach(Nodes, Models), IDs, Reached1, Reached)
    ).
