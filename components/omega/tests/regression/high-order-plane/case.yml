mesh: channel.nc
fields: [PseudoThickness, NormalVelocity, Temperature, Salinity, Debug1]
tolerance: 1.0e-11
