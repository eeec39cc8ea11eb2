mesh: channel.nc
fields: [PseudoThickness, NormalVelocity, Temperature, Salinity]
tolerance: 1.0e-11
