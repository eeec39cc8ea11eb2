mesh: continents.nc
fields: [PseudoThickness, NormalVelocity, Temperature, Salinity]
tolerance: 1.0e-10
