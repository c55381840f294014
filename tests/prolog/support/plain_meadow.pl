:- module(plain_meadow,
          [ define_meadow_trees/0,
            plain_start/5,              % +Side, +Count, +WorldSeed, +Seed, -State
            plain_step/3,               % +Round, +State0, -State
            plain_view/3                % +State, -Waits, -Living
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3]).
:- use_module(library(assoc)).
:- use_module(library(lists), [member/2, nth0/4, numlist/3]).
:- use_module(library(readutil), [read_file_to_terms/3]).
:- use_module('../../../prolog/behavior_trees', [define_tree/3]).

/** <module> examples/wolves_and_sheep.pl again, in plain Prolog and with the same draws

A state is `meadow(Side, Seed, Waits, Animals)`, with assocs from a patch and from an index. An
animal is `animal(Kind, X, Y, Energy, Generator)`, or within a round `dead` or `unborn(Animal)`.
*/

%!  define_meadow_trees is det.
%
%   Defines the trees of the example without running it.

define_meadow_trees :-
    module_property(plain_meadow, file(Here)),
    absolute_file_name('../../../examples/wolves_and_sheep.pl', File, [relative_to(Here)]),
    read_file_to_terms(File, Terms, []),
    forall(member((:- define_tree(Name, Root, Options)), Terms), define_tree(Name, Root, Options)).

% SplitMix64. The state is the generator.
bits(Bits, Generator0, Generator) :-
    Generator is (Generator0 + 0x9e3779b97f4a7c15) mod 2**64,
    A is (Generator xor (Generator >> 30)) * 0xbf58476d1ce4e5b9 mod 2**64,
    B is (A xor (A >> 27)) * 0x94d049bb133111eb mod 2**64,
    Bits is B xor (B >> 31).

draw(Low, High, Value) -->
    bits(Bits),
    { Value is Low + (Bits * (High - Low + 1)) >> 64 }.

generator(Seed, Generator) :-
    bits(Mixed, Seed, _),
    bits(Generator, Mixed, _).

member_seed(Seed, Number, Own) :-
    Own is (Seed + Number * 0xd1342543de82ef95) mod 2**63.

%!  plain_start(+Side, +Count, +WorldSeed, +Seed, -State) is det.

plain_start(Side, Count, WorldSeed, Seed, meadow(Side, Seed, Waits, Animals)) :-
    Last is Side * Side - 1,
    numlist(0, Last, Patches),
    generator(WorldSeed, Generator),
    foldl(first_wait, Patches, Pairs, Generator, _),
    list_to_assoc(Pairs, Waits),
    numlist(1, Count, Indices),
    maplist(founder(Side, Seed), Indices, Founders),
    list_to_assoc(Founders, Animals).

first_wait(Patch, Patch-Wait) -->
    draw(-29, 30, Drawn),
    { Wait is max(0, Drawn) }.

founder(Side, Seed, Index, Index-animal(Kind, X, Y, Energy, G)) :-
    member_seed(Seed, Index - 1, Own),
    generator(Own, G0),
    ( Index mod 11 =:= 0 -> Kind = wolf, Most = 39 ; Kind = sheep, Most = 7 ),
    draw(0, Side - 1, X, G0, G1),
    draw(0, Side - 1, Y, G1, G2),
    draw(0, Most, Energy, G2, G).

%!  plain_step(+Round, +State0, -State) is det.

plain_step(Round, meadow(Side, Seed, Waits0, Animals0), meadow(Side, Seed, Waits, Animals)) :-
    member_seed(Seed, Round, Own),
    generator(2**64 - 1 - Own, Generator),
    assoc_to_keys(Animals0, Indices),
    foldl(shuffle_in, Indices, []-Generator, Order-_),
    foldl(act(Side), Order, Waits0-Animals0, Waits1-Animals1),
    map_assoc(grow, Waits1, Waits),
    findall(Index-Animal,
            ( gen_assoc(Index, Animals1, Entry),
              ( Entry = unborn(Animal) ; Entry = animal(_, _, _, _, _), Animal = Entry )
            ),
            Living),
    list_to_assoc(Living, Animals).

shuffle_in(Index, Order0-G0, Order-G) :-
    length(Order0, Count),
    draw(0, Count, Place, G0, G),
    (   nth0(Place, Order0, Displaced, Rest)
    ->  nth0(Place, Swapped, Index, Rest),
        nth0(Count, Order, Displaced, Swapped)
    ;   nth0(Count, Order, Index, Order0)
    ).

grow(Wait0, Wait) :-
    Wait is max(0, Wait0 - 1).

act(Side, Index, Waits0-Animals0, Waits-Animals) :-
    (   get_assoc(Index, Animals0, animal(Kind, X0, Y0, Energy0, G0))
    ->  draw(-1, 1, DX, G0, G1),
        draw(-1, 1, DY, G1, G2),
        X is (X0 + DX) mod Side,
        Y is (Y0 + DY) mod Side,
        eat(Kind, Side, X-Y, Gain, Waits0-Animals0, Waits-Animals1),
        Energy is Energy0 - 1 + Gain,
        live(Index, animal(Kind, X, Y, Energy, G2), Animals1, Animals)
    ;   Waits-Animals = Waits0-Animals0
    ).

eat(sheep, Side, X-Y, 4, Waits0-Animals, Waits-Animals) :-
    Patch is Y * Side + X,
    get_assoc(Patch, Waits0, 0),
    !,
    put_assoc(Patch, Waits0, 30, Waits).
eat(wolf, _, X-Y, 20, Waits-Animals0, Waits-Animals) :-
    gen_assoc(Prey, Animals0, animal(sheep, X, Y, _, _)),
    !,
    put_assoc(Prey, Animals0, dead, Animals).
eat(_, _, _, 0, State, State).

live(Index, animal(Kind, X, Y, Energy, G0), Animals0, Animals) :-
    bits(Bits, G0, G1),
    ( Kind == sheep -> Fertility = 0.04 ; Fertility = 0.05 ),
    (   Energy < 0
    ->  put_assoc(Index, Animals0, dead, Animals)
    ;   (Bits >> 11) / 2.0**53 >= 1 - Fertility
    ->  Half is Energy // 2,
        bits(ChildsGenerator, G1, G2),
        once(( between(1, inf, Child), \+ get_assoc(Child, Animals0, _) )),
        put_assoc(Child, Animals0, unborn(animal(Kind, X, Y, Half, ChildsGenerator)), Animals1),
        put_assoc(Index, Animals1, animal(Kind, X, Y, Half, G2), Animals)
    ;   put_assoc(Index, Animals0, animal(Kind, X, Y, Energy, G1), Animals)
    ).

%!  plain_view(+State, -Waits:list, -Living:list(pair)) is det.

plain_view(meadow(_, _, Patches, Animals), Waits, Living) :-
    assoc_to_values(Patches, Waits),
    findall(Index-[Kind, X, Y, Energy], gen_assoc(Index, Animals, animal(Kind, X, Y, Energy, _)),
            Living).
