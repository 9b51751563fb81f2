#set pools.p.cuont=2
#set pools[p
