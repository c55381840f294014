:- module(bt_btcpp_sources,
          [ keep_sources/4,             % +Document, +Main, +Options, +Roots
            add_earlier_trees/2,        % +Document0, -Document
            source_document/3           % +Tree, -Document, -Options
          ]).
:- use_module(library(apply), [foldl/4, include/3]).
:- use_module(library(assoc),
              [assoc_to_list/2, empty_assoc/1, get_assoc/3, list_to_assoc/2, put_assoc/4]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module('../../behavior_trees', [current_tree/2]).
:- use_module(document, [add_models/3]).
:- use_module(parts, [subtree_id/3]).

/** <module> Remember the documents that trees came from

A tree term has its sub-trees expanded and its scripts translated. To be saved, or to be used by a
file that is loaded later, a tree is needed as it was written. So the document stays at hand while
the tree's definition is unchanged.
*/

:- dynamic
    source/3,                           % Tree, Hash of its root or `draft`, Reference to its load/3
    load/3.                             % Document, Main, Options

%!  keep_sources(+Document, +Main, +Options, +Roots) is det.
%
%   Document was loaded with Options. Roots holds ID-Root for each of its own trees, with Root
%   `draft` for one that could not be defined.

keep_sources(Document, Main, Options, Roots) :-
    with_mutex(bt_btcpp_sources,
               ( assertz(load(Document, Main, Options), Reference),
                 forall(member(ID-Root, Roots), keep(ID, Root, Reference))
               )).

keep(ID, Root, Reference) :-
    (   retract(source(ID, _, Old)),
        \+ source(_, _, Old)
    ->  erase(Old)
    ;   true
    ),
    (   Root == draft
    ->  Hash = draft
    ;   variant_sha1(Root, Hash)
    ),
    assertz(source(ID, Hash, Reference)).

%!  source_document(+Tree, -Document, -Options) is semidet.
%
%   Tree is still as load_btcpp/3 defined it, with Options. Document has Tree and the trees that it
%   uses, and names the main tree of that load.

source_document(Tree, Document, Options) :-
    atom(Tree),
    current_tree(Tree, Root),
    variant_sha1(Root, Hash),
    kept_document(Tree, Hash, Document, Options).

kept_document(Tree, Hash, document([Main], Used, Models, At), Options) :-
    with_mutex(bt_btcpp_sources,
               ( source(Tree, Hash, Reference),
                 clause(load(document(_, Trees, Models, At), Main, Options), true, Reference)
               )),
    tree_index(Trees, Nodes),
    empty_assoc(None),
    reach(Nodes, Models, Tree, None, Reached),
    include(is_among(Reached), Trees, Used).

tree_index(Trees, Nodes) :-
    findall(ID-Node, member(tree(ID, Node, _), Trees), Pairs),
    list_to_assoc(Pairs, Nodes).

is_among(Index, tree(ID, _, _)) :-
    get_assoc(ID, Index, _).

reach(Nodes, Models, ID, Reached0, Reached) :-
    (   \+ get_assoc(ID, Reached0, _),
        get_assoc(ID, Nodes, Node)
    ->  put_assoc(ID, Reached0, true, Reached1),
        findall(Inner, subtree_id(Node, Models, Inner), IDs),
        foldl(reach(Nodes, Models), IDs, Reached1, Reached)
    ;   Reached = Reached0
    ).

%!  add_earlier_trees(+Document0, -Document) is det.
%
%   Document also has the sub-trees that Document0 lacks and an earlier load had, with their models.

add_earlier_trees(document(Mains, Trees0, Models0, At), document(Mains, Trees, Models, At)) :-
    tree_index(Trees0, Index),
    findall(ID, (member(tree(_, Node, _), Trees0), subtree_id(Node, Models0, ID)), Used),
    borrow(Used, Index, Borrowed, Models0, Models),
    append(Trees0, Borrowed, Trees).

borrow([], _, [], Models, Models).
borrow([ID|IDs], Index0, Borrowed, Models0, Models) :-
    (   \+ get_assoc(ID, Index0, _),
        ( source_document(ID, Earlier, _) ; kept_document(ID, draft, Earlier, _) )
    ->  Earlier = document(_, Trees, EarlierModels, _),
        Tree = tree(ID, Node, _),
        memberchk(Tree, Trees),
        Borrowed = [Tree|Rest],
        put_assoc(ID, Index0, Node, Index),
        assoc_to_list(EarlierModels, Pairs),
        add_models(Pairs, Models0, Models1),
        findall(Inner, subtree_id(Node, Models1, Inner), Open, IDs),
        borrow(Open, Index, Rest, Models1, Models)
    ;   borrow(IDs, Index0, Borrowed, Models0, Models)
    ).
